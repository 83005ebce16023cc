"""Any group of stories -> its title, sentences, keywords, people and place. Archives and the monitor share it."""
