"""Text and typed searches, in the form that the search index takes."""
