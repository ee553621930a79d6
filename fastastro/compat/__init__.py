"""Drop-in replacements: other libraries' signatures, translated to the public API."""
