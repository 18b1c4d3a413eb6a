<?xml version="1.0" encoding="UTF-8"?>
<!-- A custom dictionary of CUI|TUI|name lines. BSV stands for the path of that file. -->
<lookupSpecification>
  <dictionaries>
    <dictionary>
      <name>terms</name>
      <implementationName>org.apache.ctakes.dictionary.lookup2.dictionary.BsvRareWordDictionary</implementationName>
      <properties><property key="bsvPath" value="BSV"/></properties>
    </dictionary>
  </dictionaries>
  <conceptFactories>
    <conceptFactory>
      <name>concepts</name>
      <implementationName>org.apache.ctakes.dictionary.lookup2.concept.BsvConceptFactory</implementationName>
      <properties><property key="bsvPath" value="BSV"/></properties>
    </conceptFactory>
  </conceptFactories>
  <dictionaryConceptPairs>
    <dictionaryConceptPair>
      <name>pair</name>
      <dictionaryName>terms</dictionaryName>
      <conceptFactoryName>concepts</conceptFactoryName>
    </dictionaryConceptPair>
  </dictionaryConceptPairs>
  <rareWordConsumer>
    <name>consumer</name>
    <implementationName>org.apache.ctakes.dictionary.lookup2.consumer.DefaultTermConsumer</implementationName>
    <properties><property key="codingScheme" value="custom"/></properties>
  </rareWordConsumer>
</lookupSpecification>
