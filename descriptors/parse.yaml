name: parse
description: English notes to phrase-structure trees, with missing words restored
language: en
annotators:
  - sentences
  - tagger
  - parser
