<?xml version='1.0' encoding='UTF-8'?>
<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier">
  <name>s3cas</name>
  <version>2</version>
  <types>
    <typeDescription>
      <name>s3cas.type.Metadata</name>
      <description>What the document is and how it was annotated. One per document.</description>
      <supertypeName>uima.cas.TOP</supertypeName>
      <features>
        <featureDescription>
          <name>documentId</name>
          <description>The id column, or the path of the file without its extension.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>noteType</name>
          <description>The note type column.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>columns</name>
          <description>The input's other columns.</description>
          <rangeTypeName>uima.cas.FSArray</rangeTypeName>
          <elementType>s3cas.type.Column</elementType>
        </featureDescription>
        <featureDescription>
          <name>pipeline</name>
          <description>The name of the last pipeline run.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>annotators</name>
          <description>The annotators whose results the document holds, in order.</description>
          <rangeTypeName>uima.cas.StringArray</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>models</name>
          <description>Their models, as annotator.parameter=name@fingerprint.</description>
          <rangeTypeName>uima.cas.StringArray</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>sublanguage</name>
          <description>The note type whose part of the schema was used, if it has parts.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>replacedCharacters</name>
          <description>How many characters that XML forbids became spaces.</description>
          <rangeTypeName>uima.cas.Integer</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>formatVersion</name>
          <description>The version of the s3cas types that the document follows. Version 1 did not record it.</description>
          <rangeTypeName>uima.cas.Integer</rangeTypeName>
        </featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>s3cas.type.Column</name>
      <description>One cell of the note's row in a table.</description>
      <supertypeName>uima.cas.TOP</supertypeName>
      <features>
        <featureDescription>
          <name>name</name>
          <description>The column heading.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>value</name>
          <description>The cell, as text.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>s3cas.type.Sentence</name>
      <description>A sentence, heading or list item.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>s3cas.type.Section</name>
      <description>A section of the note, heading included.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
      <features>
        <featureDescription>
          <name>category</name>
          <description>The standard category of the heading.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>s3cas.type.Phrase</name>
      <description>A phrase, as MetaMap chunks it.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>s3cas.type.Token</name>
      <description>A word, number or punctuation mark.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
      <features>
        <featureDescription>
          <name>pos</name>
          <description>The part of speech.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>syntaxType</name>
          <description>The syntax type, from MetaMap.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>s3cas.type.Abbreviation</name>
      <description>A dotted short form, with its period, or an acronym, without a sentence's.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
      <features>
        <featureDescription>
          <name>expansion</name>
          <description>The long form, where known.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>inferred</name>
          <description>True if the expansion is the chosen concept's name, not the note's own definition.</description>
          <rangeTypeName>uima.cas.Boolean</rangeTypeName>
        </featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>s3cas.type.Fragment</name>
      <description>One piece of a discontinuous span.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>s3cas.type.Candidate</name>
      <description>One possible concept of a span.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
      <features>
        <featureDescription>
          <name>conceptId</name>
          <description>The concept's id in the vocabulary.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>codingScheme</name>
          <description>Who issued the id: UMLS, MSH, MONDO and so on.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>cui</name>
          <description>The UMLS CUI, where a source gives one.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>name</name>
          <description>The preferred name.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>semanticTypes</name>
          <description>UMLS semantic types, as four-letter abbreviations.</description>
          <rangeTypeName>uima.cas.StringArray</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>sources</name>
          <description>The vocabularies that have the concept.</description>
          <rangeTypeName>uima.cas.StringArray</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>codes</name>
          <description>The concept's own standard codes, each as SYSTEM:code.</description>
          <rangeTypeName>uima.cas.StringArray</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>score</name>
          <description>How well the name fits the text, 0 to 1000.</description>
          <rangeTypeName>uima.cas.Integer</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>finder</name>
          <description>The shipped finder that proposed it: concepts, disorders, metamap or ctakes.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>context</name>
          <description>True if the words only give context here, as week or a heading does. If this concept is chosen, the Term gets no Mapping.</description>
          <rangeTypeName>uima.cas.Boolean</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>fragments</name>
          <description>The pieces, if the span is discontinuous.</description>
          <rangeTypeName>uima.cas.FSArray</rangeTypeName>
          <elementType>s3cas.type.Fragment</elementType>
        </featureDescription>
        <featureDescription>
          <name>matchedName</name>
          <description>The concept's name that matched, from MetaMap.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>assessed</name>
          <description>Whether the tool that found it, MetaMap or cTAKES, judged negation.</description>
          <rangeTypeName>uima.cas.Boolean</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>negated</name>
          <description>Negated, according to that tool.</description>
          <rangeTypeName>uima.cas.Boolean</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>cue</name>
          <description>The words behind that negation.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>method</name>
          <description>How a finder that ranks its candidates came to this one. A Mention takes it over.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>similarity</name>
          <description>That finder's score for the concept's best name; 1 or more for an exact name.</description>
          <rangeTypeName>uima.cas.Double</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>confidence</name>
          <description>That finder's confidence in its first choice, from 0 to 1.</description>
          <rangeTypeName>uima.cas.Double</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>conjunct</name>
          <description>Where one span names several things, as in lung and skin cancer, which of them this is a concept for, from 1.</description>
          <rangeTypeName>uima.cas.Integer</rangeTypeName>
        </featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>s3cas.type.Term</name>
      <description>A span with its rival concepts.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
      <features>
        <featureDescription>
          <name>candidates</name>
          <description>The rivals, best score first.</description>
          <rangeTypeName>uima.cas.FSArray</rangeTypeName>
          <elementType>s3cas.type.Candidate</elementType>
        </featureDescription>
        <featureDescription>
          <name>semanticType</name>
          <description>The semantic type, if that is unambiguous.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>test</name>
          <description>The test of unambiguity passed: single-candidate, identical-match or best-score, which settle on the first candidate, ranked, where its finder has put the candidates in order, or same-type, which settles the type only.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>probabilities</name>
          <description>Where the schema had to choose, each candidate's probability, in the same order.</description>
          <rangeTypeName>uima.cas.DoubleArray</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>evidence</name>
          <description>The kinds of evidence that most favoured the best candidate over the next, strongest first.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>omitted</name>
          <description>True if its concept was chosen, but gets no mention because it only gives context or is outside the groups and value set.</description>
          <rangeTypeName>uima.cas.Boolean</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>fragments</name>
          <description>The pieces, if the term is discontinuous.</description>
          <rangeTypeName>uima.cas.FSArray</rangeTypeName>
          <elementType>s3cas.type.Fragment</elementType>
        </featureDescription>
        <featureDescription>
          <name>nested</name>
          <description>Whether it lies within a longer term.</description>
          <rangeTypeName>uima.cas.Boolean</rangeTypeName>
        </featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>s3cas.type.Mention</name>
      <description>A span with one chosen concept, and what the note asserts of it.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
      <features>
        <featureDescription>
          <name>conceptId</name>
          <description>The concept's id in the vocabulary.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>codingScheme</name>
          <description>Who issued the id: UMLS, MSH, MONDO and so on.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>cui</name>
          <description>The UMLS CUI, where a source gives one.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>name</name>
          <description>The preferred name.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>semanticType</name>
          <description>The semantic type, as a four-letter abbreviation.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>codes</name>
          <description>The concept's own standard codes, each as SYSTEM:code.</description>
          <rangeTypeName>uima.cas.StringArray</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>group</name>
          <description>The UMLS semantic group, where the mention was marked as one of a group: DISO for a Disorder. Otherwise it follows from the semantic type.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>confidence</name>
          <description>From 0 to 1. It is 1 only where there was no rival.</description>
          <rangeTypeName>uima.cas.Double</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>method</name>
          <description>How the concept was chosen; reviewed marks gold.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>fragments</name>
          <description>The pieces, if the mention is discontinuous. Its begin and end cover them all.</description>
          <rangeTypeName>uima.cas.FSArray</rangeTypeName>
          <elementType>s3cas.type.Fragment</elementType>
        </featureDescription>
        <featureDescription>
          <name>candidates</name>
          <description>The concepts that it was chosen from, the chosen one included.</description>
          <rangeTypeName>uima.cas.FSArray</rangeTypeName>
          <elementType>s3cas.type.Candidate</elementType>
        </featureDescription>
        <featureDescription>
          <name>nested</name>
          <description>It lies within a longer mention and is true of the patient too, as the site in lung cancer.</description>
          <rangeTypeName>uima.cas.Boolean</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>status</name>
          <description>Whether the patient has it: present, past, absent, possible, hypothetical, allergy, family or other.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>statusConfidence</name>
          <description>The probability that the status is right. Not set without a model, as for German.</description>
          <rangeTypeName>uima.cas.Double</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>statusUnreviewed</name>
          <description>On a reviewed mention: only its concept was reviewed, and its status and flags are no gold.</description>
          <rangeTypeName>uima.cas.Boolean</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>assessed</name>
          <description>Whether the assertion features are set. Unless it is true, false in them means nothing.</description>
          <rangeTypeName>uima.cas.Boolean</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>negated</name>
          <description>Stated to be absent.</description>
          <rangeTypeName>uima.cas.Boolean</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>uncertain</name>
          <description>Stated as possible.</description>
          <rangeTypeName>uima.cas.Boolean</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>historical</name>
          <description>Stated to be past.</description>
          <rangeTypeName>uima.cas.Boolean</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>conditional</name>
          <description>Stated as a condition.</description>
          <rangeTypeName>uima.cas.Boolean</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>experiencer</name>
          <description>patient, family or other.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>section</name>
          <description>The category of the section it is in.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>cue</name>
          <description>The words behind the assertion.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>s3cas.type.Mapping</name>
      <description>The chosen concept of a term. A reviewed one without a concept or type means that no candidate fits.</description>
      <supertypeName>s3cas.type.Mention</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>s3cas.type.Disorder</name>
      <description>A mention whose concept the finder disorders proposed, or that a corpus labels as a disorder.</description>
      <supertypeName>s3cas.type.Mention</supertypeName>
      <features>
        <featureDescription>
          <name>score</name>
          <description>The ranking's score for the concept's best name; 1 or more for an exact name.</description>
          <rangeTypeName>uima.cas.Double</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>rivals</name>
          <description>The ids of the other candidates, best first.</description>
          <rangeTypeName>uima.cas.StringArray</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>rivalNames</name>
          <description>Their preferred names.</description>
          <rangeTypeName>uima.cas.StringArray</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>rivalScores</name>
          <description>Their scores.</description>
          <rangeTypeName>uima.cas.DoubleArray</rangeTypeName>
        </featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>s3cas.type.Medication</name>
      <description>How a drug is taken. It has the span of the drug's name. A taper has one for each step.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
      <features>
        <featureDescription>
          <name>mapping</name>
          <description>The drug, with its concept and status.</description>
          <rangeTypeName>s3cas.type.Mention</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>strength</name>
          <description>The product's strength, as written.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>form</name>
          <description>tablet, capsule, cream and so on.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>dose</name>
          <description>The amount taken at one time: a number, a range such as 25-50, or a combination such as 24/26.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>doseUnit</name>
          <description>Its unit, as a UCUM code.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>route</name>
          <description>oral, intravenous, subcutaneous and so on.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>frequency</name>
          <description>How often, as written.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>timesPerDay</name>
          <description>The frequency as a rate, where it is one number.</description>
          <rangeTypeName>uima.cas.Double</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>asNeeded</name>
          <description>Taken only as needed.</description>
          <rangeTypeName>uima.cas.Boolean</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>duration</name>
          <description>For how long, as written.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>action</name>
          <description>start, stop, hold, continue, increase or decrease.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>spans</name>
          <description>The begin and end of the strength, form, dose, route, frequency and duration, in code points from its own begin. One that is not written has 0 and 0.</description>
          <rangeTypeName>uima.cas.IntegerArray</rangeTypeName>
        </featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>s3cas.type.Measurement</name>
      <description>One value of a test, vital sign, score, stage or size. It has the span of the test's name.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
      <features>
        <featureDescription>
          <name>mapping</name>
          <description>The test, or the thing that has the size or stage. Not set if the vocabulary lacks it.</description>
          <rangeTypeName>s3cas.type.Mention</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>name</name>
          <description>The test's name where it is not that of the mapping: a part of a blood pressure, or a test from a rule file.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>codes</name>
          <description>The standard codes that go with that name, each as SYSTEM:code.</description>
          <rangeTypeName>uima.cas.StringArray</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>aspect</name>
          <description>size, stage or grade, where the mapping is the thing that has it.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>status</name>
          <description>present, hypothetical for a goal or threshold, or family or other for somebody else's.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>comparator</name>
          <description>&lt;, &lt;=, &gt; or &gt;=.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>value</name>
          <description>The number, or the lower end of a range.</description>
          <rangeTypeName>uima.cas.Double</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>valueHigh</name>
          <description>The upper end of a range.</description>
          <rangeTypeName>uima.cas.Double</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>unit</name>
          <description>The unit that the note gives, as a UCUM code.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>result</name>
          <description>A result that is no plain number, such as positive, IIIB or 1:160.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>spans</name>
          <description>The begin and end of the value, in code points from its own begin.</description>
          <rangeTypeName>uima.cas.IntegerArray</rangeTypeName>
        </featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>s3cas.type.Pattern</name>
      <description>A sequence of semantic types, known to the schema, that fits around an ambiguous term. It has the term's span.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
      <features>
        <featureDescription>
          <name>level</name>
          <description>How many neighbours take part: 0, 1 or 2.</description>
          <rangeTypeName>uima.cas.Integer</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>format</name>
          <description>Their places, numbered from 1 within the level; at level 2 as in Table 3.4 of Patterson (2012).</description>
          <rangeTypeName>uima.cas.Integer</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>types</name>
          <description>The types in text order, the term's own included.</description>
          <rangeTypeName>uima.cas.StringArray</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>semanticType</name>
          <description>The type that the pattern gives the term.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>probability</name>
          <description>The probability of that type, given the neighbours' types.</description>
          <rangeTypeName>uima.cas.Double</rangeTypeName>
        </featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>s3cas.type.Constituent</name>
      <description>A phrase in a parse tree.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
      <features>
        <featureDescription>
          <name>label</name>
          <description>The phrase label.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>parent</name>
          <description>The enclosing phrase.</description>
          <rangeTypeName>s3cas.type.Constituent</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>nullElements</name>
          <description>The missing elements restored under this phrase.</description>
          <rangeTypeName>uima.cas.StringArray</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>nullPositions</name>
          <description>Each restored element's place among the phrase's children, from 0.</description>
          <rangeTypeName>uima.cas.IntegerArray</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>traces</name>
          <description>A treebank's other null elements, such as *T*-1, which are ordinary grammar.</description>
          <rangeTypeName>uima.cas.StringArray</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>tracePositions</name>
          <description>Each trace's place among the phrase's children, from 0.</description>
          <rangeTypeName>uima.cas.IntegerArray</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>functionTags</name>
          <description>What follows the label in a treebank, such as -SBJ-1.</description>
          <rangeTypeName>uima.cas.String</rangeTypeName>
        </featureDescription>
      </features>
    </typeDescription>
  </types>
</typeSystemDescription>
