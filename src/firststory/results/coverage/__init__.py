"""Who reported what, and when. Files, frames and the store all become `Report`s, from which the rest is counted."""
