"""What the synthesised voices say. A line between slashes is in ARPAbet phones, since nobody spells a moo."""

import numpy as np

from cocotaki.referee.cards import AGAIN, GO_ON, GREETING, HELP, LAST_CARD, NO, REFEREE, WAIT, WHOSE_TURN, YES


def _list(text: str) -> list[str]:
    return text.split("|")


PHRASES = {
    GREETING: ["Hello Your Majesty!", "Hello, Your Majesty.", "Hello your majesty", "Hello, your Majesty?"],
    LAST_CARD: ["Last card!", "Last card.", "Last, card!", "Last card?"],
}
ACCENTED_PHRASES = {
    GREETING: [
        "/hh eh l ow y ao m ae jh ax s t iy/",
        "/hh ah l ow y uh r m ae jh eh s t iy/",
        "/eh l ow y ao m aa jh ih s t ih/",
    ],
    LAST_CARD: [
        "/l aa s t k aa d/",
        "/l aa s k aa d/",
        "/l ae s t k aa d/",
        "/l ah s t k aa r t/",
        "/w ae s k aa r d/",
    ],
}
ANIMALS = {
    "cow": ["/m uw/", "/m m uw/", "/m uw/", "/m ow/", "/m uh/", "/m uw uw/"],
    "dog": ["/w uh f/", "/w uh f/", "/w uw f/", "/r ah f/", "/aa r f/", "/b aw w aw/", "/w ah f/", "/w aw/"],
    "cat": ["/m iy aw/", "/m y aw/", "/m iy y aw/", "/m iy ow/", "/m iy aa uw/"],
    "sheep": ["/b aa/", "/b ae/", "/m eh/", "/m ae/", "/b eh/", "/m b eh/"],
    "frog": ["/r ih b ih t/", "/r ih b ih t/", "/r iy b ih t/", "/k r ow k/"],
    "donkey": ["/hh iy hh ao/", "/iy ao/", "/hh iy hh aa/", "/iy y aa/", "/iy hh ao/"],
    "rooster": ["/k aa k ax d uw d ax l d uw/", "/k ao k ax d uw d l d uw/"],
    "pig": ["/oy ng k/"],
    "lion": ["/r ao r/", "/r aa r/", "/r aa/", "/g r er/"],
    "duck": ["/k w ae k/", "/k w aa k/"],
    "horse": ["/n ey/", "/n ey hh ey hh ey/"],
    "bird": ["/t w iy t/", "/t w iy t/", "/ch iy p/", "/ch er p/", "/t w ih t/"],
}
# German and Hebrew ones that differ from the English. Their frogs are left out: they say what an English duck does.
FOREIGN_ANIMALS = {
    "dog": ["/v aw/", "/v uh f/", "/hh aa v/"],
    "donkey": ["/iy aa/"],
    "rooster": ["/k iy k ax r iy k iy/", "/k uw k uw r iy k uw/"],
    "duck": ["/g aa/"],
    "bird": ["/p iy p/", "/t s v iy t s/"],
}
SPOKEN_WORDS = {
    YES: ["Yes!", "Yes.", "Yes?", "/y eh s/", "/y ae s/"],
    NO: ["No!", "No.", "No?", "/n ow/", "/n ow uw/"],
    WAIT: ["Wait!", "Wait.", "Wait?", "/w ey t/", "Wait, wait!"],
    GO_ON: ["Go on!", "Go on.", "Go, on!", "/g ow ao n/", "/g ow w aa n/"],
    REFEREE: ["Referee!", "Referee.", "Referee?", "/r eh f ax r iy/", "/r eh f r iy/"],
    WHOSE_TURN: ["Whose turn?", "Whose turn is it?", "Whose go?", "Whose turn!", "/hh uw z t er n/"],
    AGAIN: ["Again!", "Say it again.", "Again?", "/ax g eh n/", "/ax g ey n/"],
    HELP: ["Help!", "Help me!", "Help.", "Help?", "/hh eh l p/"],
}
# Other ways of giving the same answer or order.
CASUAL_WORDS = {
    YES: ["Yeah!", "Yes, yes!", "Yep."],
    NO: ["No, no!", "Nope."],
    WAIT: ["Wait, wait, wait!"],
    GO_ON: ["Go on?"],
    REFEREE: ["Referee, referee!"],
    WHOSE_TURN: ["Whose go is it?", "Whose turn is it!", "Whose go!"],
    # Many rhyme it with "rain", and no training voice does unless it is spelt so.
    AGAIN: ["Say it again!", "Say that again?", "Again, please.", "A gain!", "A gain?", "A gain.", "Say it a gain!"],
    HELP: ["Help me.", "Help, please!", "Help, help!"],
}
# Calls that are drawn out rather than said twice.
LONG = {"cow", "cat", "sheep", "lion", "horse", "rooster"}
LAUGHS = ["/hh aa hh aa hh aa/", "/hh eh hh eh hh eh hh eh/", "/hh iy hh iy hh iy/", "/hh ah hh ah hh ah hh ah hh ah/"]
SNEEZE_STARTS = ["/hh aa/", "/ae/", "/hh eh/", "/ih/"]
SNEEZE_ENDS = ["/ch uw/", "/sh uw/", "/ch y uw/", "/hh uw/", "/ch ah/", "/sh aa/", "/hh aw/"]

# Short things said at a card table, near misses of the phrases among them.
REMARKS = _list(
    "yes|no|okay|hey|wait|what|why|me|you|go|mine|stop|oh no|come on|your turn|my turn|not fair|hurry up|look|mum|"
    "mummy|daddy|sorry|oops|good|nice|again|take four|take one|that card|fast car|last time|my card|which card|"
    "red card|at last|so hard|hello everybody|hello there|yellow|blue|green|red|you must be|imagine that|I won|"
    "please|thank you|who is next|really|maybe|now|more|move|well|all right|I know|let me see|butterfly"
)
# Cries and hesitations in English, German and Hebrew. No other talk is as like a call.
INTERJECTIONS = _list(
    "ow|aa|ah|eh|e|ax|ao|uw|iy|er|ay|oy|m|hh m|ah m|eh m|hh ey|hh eh|hh ah|hh ay|y eh|y ae|y ey|y aa|y uw|"
    "n ow|n aa|n e|n eh|n ay n|l o|k eh n|d aa|d uw|w ay|ah ow|aa hh aa|o k ey|m aa m aa|p aa p aa|iy m aa"
)
# Near misses of SPOKEN_WORDS, and sentences that hold one without saying it to the referee.
NOT_WORDS = _list(
    "late|great|eight|way|away|wet|white|wake|wave|weed|wheat|went|with|we|plate|hate|rain|waiter|it|they|day|"
    "oh|so|snow|nose|note|not|new|know it|nine|none|low|home|guess|less|yet|chess|this|yours|years|use|is|"
    "go home|so long|hold on|going|gone|go out|go in|alone|on|one|every|recipe|very|free|ready|coffee|three|"
    "I cannot wait for dinner|we had to wait all day|wait until Grandma comes|you always make me wait|"
    "there is no more juice|I have no red cards|no one saw it|she said yes to that|yes but I had it first|"
    "we go on Monday|can I go on the swing|the referee was at school|he wants to be a referee|I do not know"
)
# The same for the requests. A table says some of these at every turn, so they are practised most.
# "His turn" is left out: many say "whose turn" just like it, and naming the turn answers it well enough.
NOT_REQUESTS = _list(
    "your turn|my turn|her turn|Sam's turn|Lou's turn|Ruth's turn|it's your turn|it's my turn|is it my turn|"
    "your turn now|miss a turn|you turn|your go|my go|Sue's go|it's your go|is it my go|who won|who's that|whose card|"
    "whose is it|who is it|what is it|two more|"
    "a game|good game|the game|a cat|a hen|a pen|a card|a green|agree|against|began|begin|Ben|Ken|Dan|Megan|the end|"
    "and then|not again|you again|play again|red again|never again|say it|say the name|"
    "hello|yelp|held|health|hell|helmet|self|elf|Alf|hop|hope|hip|heap|up|half|hey|tell me|not me|it's me|"
    "don't help|I can help|that helps"
)
# What children say on its own, so that the words to the referee are a few among many.
EVERYDAY = _list(
    "a|and|are|as|at|baby|back|bad|ball|bed|best|big|bike|bird|book|box|boy|bread|but|bye|cake|call|came|can|cat|chair|"
    "cold|come|cow|cup|dad|did|do|dog|doll|done|door|down|draw|drink|duck|eat|egg|end|face|fall|fast|feet|fine|first|"
    "fish|five|food|for|four|friend|frog|fun|game|gate|get|girl|give|goat|got|grass|grey|hand|happy|has|have|he|head|"
    "her|here|hi|him|his|horse|hot|house|how|hungry|ice|if|in|jump|just|keep|kite|lady|last|leg|let|like|lion|"
    "little|long|lose|lost|love|made|make|man|many|may|mess|milk|miss|moon|mouse|much|my|name|near|need|never|next|"
    "night|noon|north|nurse|of|off|old|only|or|ouch|our|out|over|own|paint|pass|pen|pig|play|press|put|queen|quick|"
    "race|read|rest|ride|right|road|room|run|sad|said|same|say|school|see|seven|she|sheep|shoe|show|sing|sit|six|skip|"
    "sleep|slow|small|some|soon|stay|still|story|straight|sun|sweet|table|take|tea|tell|ten|than|that|the|them|then|"
    "there|these|thing|those|time|to|today|toy|train|tree|try|turn|twelve|two|uh oh|um|up|us|wall|walk|want|warm|was|"
    "wash|watch|water|wear|week|were|west|when|where|which|while|who|will|win|wind|window|wish|woke|wood|word|work|"
    "wow|wrong|yay|year|yell|young|yuck|yummy|zero|zoo|banana|elephant|family|library|memory|strawberry|Jeffrey|"
    "go away|go back|good one|no way|oh well|right on|so what|we won|you go|your go|get off|hang on|carry it|all gone"
)
_WHO = _list("I|you|we|they|Grandma|my brother|Sam|the teacher|nobody|everybody|Maya|your sister|Daddy")
_DOES = _list(
    "wanted|cannot find|never had|just took|should play|dropped|will get|saw|forgot|really liked|put down|"
    "must pick up|asked about|hid|was looking at|always gets|did not bring"
)
_WHAT = _list(
    "the yellow one|another biscuit|all the good cards|some orange juice|a blue donkey|those shoes|the weather|"
    "three more|that funny picture|the other pile|a new game|the television|seven frogs|our homework|a red sheep"
)
_WHEN = _list("||||yesterday|again|after dinner|at school|this morning|under the table|too quickly|last week")
_ONSETS = _list("b|d|g|k|p|t|m|n|l|r|s|sh|f|v|z|ch|hh|w|y|k r|g r|k w|b r|t s|p l")
_VOWELS = ["aa", "ae", "eh", "iy", "ih", "ow", "uw", "aw", "ay", "ey", "ao"]
_CODAS = _list("|||||k|m|n|f|r|t|s|ng|l|p")


def sentence(rng: np.random.Generator) -> str:
    words = " ".join(str(rng.choice(part)) for part in (_WHO, _DOES, _WHAT, _WHEN)).strip()
    opening = f"{rng.choice(REMARKS)}, " if rng.random() < 0.3 else ""
    return opening + words + str(rng.choice([".", "!", "?"]))


def syllable(rng: np.random.Generator) -> str:
    return f"{rng.choice([*_ONSETS, '', '', ''])} {rng.choice([*_VOWELS, 'ah', 'ax'])} {rng.choice(_CODAS[:9])}"


def made_up_call(rng: np.random.Generator) -> str:
    """Stands for a call in a language that the voices do not speak."""
    syllables = [f"{rng.choice(_ONSETS)} {rng.choice(_VOWELS)}" for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 4]))]
    return "/" + " ".join([*syllables, str(rng.choice(_CODAS))]).strip() + "/"
