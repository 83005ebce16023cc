from firststory.summaries.names import counted_names


def test_spellings_and_surnames_of_one_person_count_together():
    stories = [[("Inês Brandão", True), ("Brandão", False)], [("Ines Brandao", True)], [("Inês Brandão", True)]]
    assert counted_names([*stories, [("BRANDAO", True), ("Veldra", False)]]) == ({"Inês Brandão": 4}, {"Veldra": 1})


def test_a_rare_relative_does_not_take_the_surname():
    assert counted_names([[("Okoro", True)]] * 20 + [[("Ada Okoro", True)]])[0] == {"Okoro": 20, "Ada Okoro": 1}
