"""Reading a submission's answers and probabilities, in any layout, without gold."""
