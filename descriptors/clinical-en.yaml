name: clinical-en
description: English notes to disambiguated concepts
language: en
annotators:
  - sentences
  - concepts
  - features
  - s3
