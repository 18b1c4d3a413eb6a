"""`s3cas review serve`: the sample in a page, to be answered by keyboard."""
