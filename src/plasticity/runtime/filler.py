"""The words of a text that say what it is about, in English and in some other languages.

Only building an index and choosing keywords need it, so the hook skips it. The lists are our own.
"""

from plasticity.runtime.words import STOP, split

# For each language its function words, and the verbs that nearly any request has.
_LANGUAGES = (
    """aber alle alles als also am an auch auf aus bei beim bevor bin bis bist bitte da damit dann
    das dass dein deine dem den denn der des dich die dies diese dieser dieses dir doch du durch ein
    eine einem einen einer eines er es etwas für gibt hab habe haben hast hat hier ich ihr im immer
    in ist jede jedem jeden jeder jedes jetzt kann kannst kein keine keinen mach mache machen machst
    macht mal man mehr mein meine mich mir mit muss musst nach nachdem nicht nichts nie niemals noch
    nur nutze ob oder ohne schon sehr sein sich sie sind so soll sollst sondern statt stets um und
    uns unter über verwende verwenden benutze vom von vor war warum was weil wenn wer werden wie wir
    wird wo zu zuerst zum zur""",
    """al algo antes aquí así cada como cómo con cuando de debe debes del desde después donde el él
    ella en entre era es esa ese eso esta está estás este esto favor ha hace hacer haces haciendo
    hagas hasta hay haz la las le lo los me mi muy más nada ni nunca para pero por porque puedes
    que qué se ser si siempre sin sobre son su sus también te tiene tienes todo todos tu tú un una
    usa usar uses utiliza ya yo""",
    """à alors après au aussi aux avant avec ce cela ces cette chaque comme comment dans de des dois
    doit du elle en es est et être faire fais fait faut il ils jamais je la le les leur lors ma mais
    me merci moi mon ne nous ou où par pas peux plaît plus pour pourquoi qu quand que quel qui quoi
    sa sans se ses si son sont sous sur ta te tes toi ton toujours tous tout toute tu un une utilise
    utiliser utilisez veuillez vos votre vous ça""",
    """antes ao aos aqui cada com como da das de depois deve do dos ela ele em essa esse esta está
    este eu faz fazendo fazer faça favor foi isso isto já mais mas meu muito na nas nos nunca não os
    ou para pela pelo pode por porque quando que se sem sempre ser seu sobre sua são também tem
    todos tudo um uma usar você""",
    """al alla anche che chi ci come con cosa da dal degli dei del della delle deve devi di dopo fa
    facendo fai fare favore gli ha hai il io la le lo ma mai mi nel nella non ogni per perché più
    prima puoi quando questa questo se sempre senza si sono stai su sul ti tu tutti tutto un una uno
    usa usare è""",
    """aan al alle als alsjeblieft altijd bij daar dan dat de deze die dit doe doen doet door een
    elke en er gebruik geen graag heb heeft het hier hoe ik je jij kan kun maak maakt maar met moet
    na naar niet nog nooit om ook op te tot uit van voor voordat waarom wat wel wij wordt zijn
    zonder""",
    """а без бы был быть в вот все всегда всё вы где да делаешь делай делать для до его если есть
    ещё же за здесь и из или используй использовать их к каждый как когда мне можешь мы на надо не
    нет никогда но нужно о он она от перед по пожалуйста после почему при с сделай так там тем то
    только тут ты у уже чем что чтобы это этот я""",
)
_FILLERS = [frozenset(words.split()) for words in _LANGUAGES]
_ANY_FILLER = frozenset().union(*_FILLERS) - STOP
# Japanese writes its grammar in hiragana. Chinese has a few characters for it.
_GRAMMAR = {
    **dict.fromkeys(range(0x3040, 0x30A0), " "),
    **dict.fromkeys(map(ord, "的了是在和与或把被请不要都也就这那你我们之时后吗呢必"), " "),
}


def fillers(text: str) -> "frozenset[str]":
    """The words to ignore in `text`. Many are words in English, so its language must be clear."""
    words = set(split(text))
    if len(words & _ANY_FILLER) < 2:
        return STOP
    best = max(_FILLERS, key=lambda found: len(found & words))
    own = len(best & words - STOP)
    return STOP | best if own >= 2 and own > len(STOP & words - best) else STOP


def subject_words(text: str) -> "list[str]":
    """In their order. In a script without spaces, one is a whole run between words of grammar."""
    ignored, found = fillers(text), []
    for run in text.translate(_GRAMMAR).split():
        parts = split(run)
        while parts:
            word = parts.pop(0)
            # `split` gave overlapping pairs of letters.
            while parts and word[0] >= "\u0e00" and len(word) > 1 and parts[0][0] == word[-1]:
                word += parts.pop(0)[1:]
            found.append(word)
    return [word for word in found if word not in ignored]
