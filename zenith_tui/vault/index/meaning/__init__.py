"""Search by meaning: a sentence model, the process that runs it, and the vectors that it gives.

numpy, onnxruntime, tokenizers and huggingface_hub may be missing, and are slow to import. Only
`sentence_encoder`, `download`, `similarity` and `vectors` import them, and those are imported when needed.
"""
