<?xml version="1.0" encoding="UTF-8"?>
<analysisEngineDescription xmlns="http://uima.apache.org/resourceSpecifier">
  <frameworkImplementation>org.apache.uima.java</frameworkImplementation>
  <primitive>true</primitive>
  <annotatorImplementationName>s3cas.uima.S3casAnnotator</annotatorImplementationName>
  <analysisEngineMetaData>
    <name>s3cas</name>
    <description>Adds what the pipeline of a running `s3cas serve` finds.</description>
    <configurationParameters>
      <configurationParameter>
        <name>Url</name>
        <description>Where the service is. The default is http://127.0.0.1:8533.</description>
        <type>String</type>
      </configurationParameter>
      <configurationParameter>
        <name>Token</name>
        <description>The service's token. The default is the variable S3CAS_TOKEN.</description>
        <type>String</type>
      </configurationParameter>
      <configurationParameter>
        <name>Types</name>
        <description>Whose types are added: s3cas (the default) or ctakes.</description>
        <type>String</type>
      </configurationParameter>
      <configurationParameter>
        <name>TimeoutSeconds</name>
        <description>How long to wait for one document. The default is 120.</description>
        <type>Integer</type>
      </configurationParameter>
    </configurationParameters>
    <typeSystemDescription>
      <imports>
        <import name="s3cas.TypeSystem"/>
      </imports>
    </typeSystemDescription>
    <capabilities>
      <capability>
        <inputs/>
        <outputs>
          <type allAnnotatorFeatures="true">s3cas.type.Sentence</type>
          <type allAnnotatorFeatures="true">s3cas.type.Section</type>
          <type allAnnotatorFeatures="true">s3cas.type.Token</type>
          <type allAnnotatorFeatures="true">s3cas.type.Candidate</type>
          <type allAnnotatorFeatures="true">s3cas.type.Term</type>
          <type allAnnotatorFeatures="true">s3cas.type.Mapping</type>
        </outputs>
      </capability>
    </capabilities>
    <operationalProperties>
      <modifiesCas>true</modifiesCas>
      <multipleDeploymentAllowed>true</multipleDeploymentAllowed>
      <outputsNewCASes>false</outputsNewCASes>
    </operationalProperties>
  </analysisEngineMetaData>
</analysisEngineDescription>
