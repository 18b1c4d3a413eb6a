name: clinical-en
description: English notes to disambiguated concepts
language: en
annotators:
  - sentences
  - tagger
  - concepts
  - features
  - s3
