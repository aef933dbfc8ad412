summary: The embedded model of the demonstration.
name: hf/HuggingFaceTB/SmolLM2-360M-Instruct
