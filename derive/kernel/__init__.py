"""The trusted core: only this package can make a theorem."""
