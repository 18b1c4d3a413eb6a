<?xml version="1.0" encoding="UTF-8"?>
<analysisEngineDescription xmlns="http://uima.apache.org/resourceSpecifier">
  <frameworkImplementation>org.apache.uima.java</frameworkImplementation>
  <primitive>false</primitive>
  <delegateAnalysisEngineSpecifiers>
    <delegateAnalysisEngine key="marker">
      <import location="Marker.xml"/>
    </delegateAnalysisEngine>
    <delegateAnalysisEngine key="s3cas">
      <import name="s3cas.S3casAnnotator"/>
    </delegateAnalysisEngine>
  </delegateAnalysisEngineSpecifiers>
  <analysisEngineMetaData>
    <name>A Java annotator before and after s3cas</name>
    <flowConstraints>
      <fixedFlow>
        <node>marker</node>
        <node>s3cas</node>
        <node>marker</node>
      </fixedFlow>
    </flowConstraints>
  </analysisEngineMetaData>
</analysisEngineDescription>
