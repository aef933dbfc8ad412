"""What every layer uses: errors, text, numbers and array types."""
