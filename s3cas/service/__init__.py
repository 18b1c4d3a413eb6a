"""`s3cas serve`: a pipeline over HTTP. It needs the extra `serve`."""
