"""One call: joins the pure core to speech, tools and the store."""
