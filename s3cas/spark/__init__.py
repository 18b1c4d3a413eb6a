"""Annotating the notes of a Spark DataFrame, and training a schema on them. pyspark is an extra."""

from s3cas.spark.annotating import annotate
from s3cas.spark.training import train_schema

__all__ = ["annotate", "train_schema"]
