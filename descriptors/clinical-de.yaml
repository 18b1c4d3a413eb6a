name: clinical-de
description: German notes to sentences and sections and, given a vocabulary, to concepts
language: de
annotators:
  - sentences
  - sections
  - tagger
  - concepts
  - features
  - s3
  - assertion
