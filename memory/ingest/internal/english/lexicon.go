package english

import (
	_ "embed"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// Role is the part that a grammar word plays. Such words shape a statement, but are not its terms.
type Role string

const (
	Filler  Role = "filler"
	Article Role = "article"
	pronoun Role = "pronoun"
	Joiner  Role = "joiner"

	Is   Role = "is"
	was  Role = "was"
	has  Role = "has"
	does Role = "does"
	Will Role = "will"

	not    Role = "not"
	ceased Role = "ceased"

	Now     Role = "now"
	newly   Role = "new"
	becomes Role = "becomes"
	Moved   Role = "moved"
	also    Role = "also"
	former  Role = "former"
	since   Role = "since"
	says    Role = "says"

	// Near covers the prepositions that people swap freely: "on 3 May", "at Acme", "of Acme".
	Near  Role = "near"
	To    Role = "to"
	From  Role = "from"
	By    Role = "by"
	For   Role = "for"
	With  Role = "with"
	Comma Role = ","
	colon Role = ":"
	arrow Role = "→"
)

type Trait uint16

const (
	Light Trait = 1 << iota
	common
	Single
	Passive
	Many
	Holds
	Verb
	Ending
	Turning
)

// Sense is what is known of a word. states and themes have a bit for each line of that class.
type Sense struct {
	traits         Trait
	States, Themes uint64
}

func (s Sense) Is(t Trait) bool { return s.traits&t != 0 }

// Phrase is a run of words that either plays a role or stands for a key.
type Phrase struct {
	words []string
	Role  Role
	key   string
}

type Lexicon struct {
	// phrases are listed under their first word, longest first.
	phrases map[string][]Phrase
	// keys maps a stem to the one that stands for it, and synonyms maps that back to words.
	keys     map[string]string
	Synonyms map[string][]string
	Senses   map[string]Sense
	// themes holds the words of each theme, in the order of their bits.
	themes [][]string
	// Usual holds the keys of words that name no subject in a title.
	Usual map[string]bool
	// Variants holds the keys of words that make a name or an attribute another one.
	Variants map[string]bool
	// past, lightWords and posts hold words as written.
	past, lightWords, Posts map[string]bool
}

//go:embed lexicon.txt
var lexiconText string

var Known = sync.OnceValue(func() *Lexicon { return readLexicon(lexiconText) })

func readLexicon(text string) *Lexicon {
	l := &Lexicon{
		phrases:    map[string][]Phrase{},
		keys:       map[string]string{},
		Synonyms:   map[string][]string{},
		Senses:     map[string]Sense{},
		Usual:      map[string]bool{},
		Variants:   map[string]bool{},
		past:       map[string]bool{},
		lightWords: map[string]bool{},
		Posts:      map[string]bool{},
	}
	traits := map[string]Trait{"light": Light, "common": common, "passive": Passive | Verb,
		"single": Single | Verb, "many": Many | Verb, "holds": Holds, "verb": Verb, "ending": Ending, "turning": Turning}
	lines := map[string]int{}
	for line := range strings.Lines(text) {
		class, list, found := strings.Cut(strings.TrimSpace(line), ": ")
		if !found || class[0] == '#' {
			continue
		}
		entries := strings.Split(list, ", ")
		for _, entry := range entries {
			key := l.key(entry)
			s := l.Senses[key]
			switch {
			case class == "same":
				l.addSynonym(entry, Stem(entries[0]))
			case class == "past":
				l.past[entry] = true
			case class == "post":
				l.Posts[entry] = true
			case class == "usual":
				l.Usual[key] = true
			case class == "variant":
				l.Variants[key] = true
			case class == "states":
				s.States |= 1 << lines[class]
			case class == "theme":
				s.Themes |= 1 << lines[class]
			case traits[class] != 0:
				s.traits |= traits[class]
				l.lightWords[entry] = l.lightWords[entry] || class == "light"
			default:
				l.addPhrase(Phrase{words: strings.Fields(entry), Role: Role(class)})
			}
			l.Senses[key] = s
		}
		lines[class]++
		if class == "theme" {
			l.themes = append(l.themes, entries)
		}
	}
	return l
}

// Kindred returns the words of the first of some themes.
func (l *Lexicon) Kindred(themes uint64) []string { return l.themes[bits.TrailingZeros64(themes)] }

func (l *Lexicon) addSynonym(entry, key string) {
	if words := strings.Fields(entry); len(words) > 1 {
		l.addPhrase(Phrase{words: words, key: key})
	} else if root := Stem(entry); l.keys[root] == "" {
		l.keys[root] = key
		l.Synonyms[key] = append(l.Synonyms[key], entry)
	}
}

func (l *Lexicon) addPhrase(p Phrase) {
	list := l.phrases[p.words[0]]
	list = append(list, p)
	slices.SortStableFunc(list, func(a, b Phrase) int { return len(b.words) - len(a.words) })
	l.phrases[p.words[0]] = list
}

// key gives the same text for a lower-case word's inflections and synonyms.
func (l *Lexicon) key(word string) string {
	root := Stem(word)
	if key, found := l.keys[root]; found {
		return key
	}
	return root
}

// PhraseAt returns the longest known phrase that the pieces begin with.
func (l *Lexicon) PhraseAt(rest Pieces) (Phrase, bool) {
	for _, p := range l.phrases[rest[0].Lower] {
		if len(p.words) <= len(rest) &&
			slices.EqualFunc(p.words, rest[:len(p.words)], func(word string, at Piece) bool { return word == at.Lower }) {
			return p, true
		}
	}
	return Phrase{}, false
}

func Stem(word string) string {
	// The stemmer is the dearest step of a comparison, and changes only words with these endings.
	if len(word) < 3 || strings.IndexByte("sdgeylrtnmci", word[len(word)-1]) < 0 {
		return word
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// numbered maps each spelling to its entry's place in the list, counting from first. Spaces separate an entry's
// spellings.
func numbered(first int, entries ...string) map[string]int {
	places := map[string]int{}
	for i, entry := range entries {
		for spelling := range strings.FieldsSeq(entry) {
			places[spelling] = first + i
		}
	}
	return places
}

// spelled maps each spelling to the first one of its entry. Spaces separate an entry's spellings.
func spelled(entries ...string) map[string]string {
	names := map[string]string{}
	for _, entry := range entries {
		spellings := strings.Fields(entry)
		for _, spelling := range spellings {
			names[spelling] = spellings[0]
		}
	}
	return names
}
