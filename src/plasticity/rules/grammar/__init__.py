"""Internal. Reads a rule that is not about code, and drafts its checks.

`reading` turns the words into sentences in which each command, file and branch is one token.
Each frame (such as `bans` or `duties`) then takes the phrases that it knows out
of a sentence, and gives up if what is left could change the meaning. The words themselves are
in `vocabulary.toml`.
"""
