"""The tools for every client. The registry imports every module here."""
