annotators:
  - sentences
  - sections
  - tagger
  - concepts
  - features
  - s3
  - assertion
  - doses: {drug_type: phsu}
