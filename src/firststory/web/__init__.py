"""The web app and its JSON API: parse, call the library, render. `server.Server` runs them."""
