name: disorders
description: Disorders, listed in a dictionary or not, each with its concept and assertion
language: en
annotators:
  - sentences
  - sections
  - tagger
  - disorders
  - features
  - s3
  - assertion
