"""Any group of stories -> its title, first report, sentences, keywords, people and place. Batch and live share it."""
