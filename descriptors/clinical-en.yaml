name: clinical-en
description: English notes to disambiguated concepts
language: en
annotators:
  - sentences
  - sections
  - tagger
  - concepts
  - features
  - s3
  - assertion
  - medications
  - measurements
