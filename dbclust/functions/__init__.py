"""What users can call: each function's declaration and work. `registry` lists them."""
