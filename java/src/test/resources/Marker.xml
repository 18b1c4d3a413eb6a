<?xml version="1.0" encoding="UTF-8"?>
<analysisEngineDescription xmlns="http://uima.apache.org/resourceSpecifier">
  <frameworkImplementation>org.apache.uima.java</frameworkImplementation>
  <primitive>true</primitive>
  <annotatorImplementationName>s3cas.uima.S3casAnnotatorTest$Marker</annotatorImplementationName>
  <analysisEngineMetaData>
    <name>marker</name>
    <typeSystemDescription>
      <types>
        <typeDescription>
          <name>example.Mark</name>
          <supertypeName>uima.tcas.Annotation</supertypeName>
          <features>
            <featureDescription>
              <name>seen</name>
              <rangeTypeName>uima.cas.String</rangeTypeName>
            </featureDescription>
          </features>
        </typeDescription>
      </types>
    </typeSystemDescription>
  </analysisEngineMetaData>
</analysisEngineDescription>
