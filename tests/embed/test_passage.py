from sapwood.embed.passage import passage, plain


def test_markup_goes_and_its_text_stays():
    source = '**Run** [the `setup\\_db` script](https://example.com/a_(b) "title")\\.<br>\n\n| a |\n|---|\n| List<T> |'
    assert plain(source) == "Run the setup_db script . a List<T>"


def test_a_short_memory_is_embedded_as_written():
    assert passage("Shop > Ports", "Use port 5433, not 5432.") == "Shop > Ports Use port 5433, not 5432."


def test_a_long_text_loses_repeats_and_opaque_ids_but_not_its_end():
    text = '{"image id": "ami-0a1b2c3d4e5f"}, ' * 30 + "The last sentence matters."
    assert passage("Launch", text) == "Launch image id ami The last sentence matters"
