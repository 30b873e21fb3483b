package claims

import (
	_ "embed"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// role is the part that a grammar word plays. Such words shape a statement, but are not its terms.
type role string

const (
	filler  role = "filler"
	article role = "article"
	pronoun role = "pronoun"
	joiner  role = "joiner"

	is   role = "is"
	was  role = "was"
	has  role = "has"
	does role = "does"
	will role = "will"

	not    role = "not"
	ceased role = "ceased"

	now     role = "now"
	newly   role = "new"
	becomes role = "becomes"
	moved   role = "moved"
	also    role = "also"
	former  role = "former"
	since   role = "since"
	says    role = "says"

	// near covers the prepositions that people swap freely: "on 3 May", "at Acme", "of Acme".
	near  role = "near"
	to    role = "to"
	from  role = "from"
	by    role = "by"
	forr  role = "for"
	with  role = "with"
	comma role = ","
	colon role = ":"
	arrow role = "→"
)

type trait uint16

const (
	light trait = 1 << iota
	common
	single
	passive
	many
	holds
	verb
	ending
	turning
)

// sense is what is known of a word. states and themes have a bit for each line of that class.
type sense struct {
	traits         trait
	states, themes uint64
}

func (s sense) is(t trait) bool { return s.traits&t != 0 }

// phrase is a run of words that either plays a role or stands for a key.
type phrase struct {
	words []string
	role  role
	key   string
}

type lexicon struct {
	// phrases are listed under their first word, longest first.
	phrases map[string][]phrase
	// keys maps a stem to the one that stands for it, and synonyms maps that back to words.
	keys     map[string]string
	synonyms map[string][]string
	senses   map[string]sense
	// themes holds the words of each theme, in the order of their bits.
	themes [][]string
	// usual holds the keys of words that name no subject in a title.
	usual map[string]bool
	// variants holds the keys of words that make a name or an attribute another one.
	variants map[string]bool
	// past, lightWords and posts hold words as written.
	past, lightWords, posts map[string]bool
}

//go:embed lexicon.txt
var lexiconText string

var known = sync.OnceValue(func() *lexicon { return readLexicon(lexiconText) })

func readLexicon(text string) *lexicon {
	l := &lexicon{
		phrases:    map[string][]phrase{},
		keys:       map[string]string{},
		synonyms:   map[string][]string{},
		senses:     map[string]sense{},
		usual:      map[string]bool{},
		variants:   map[string]bool{},
		past:       map[string]bool{},
		lightWords: map[string]bool{},
		posts:      map[string]bool{},
	}
	traits := map[string]trait{"light": light, "common": common, "passive": passive | verb,
		"single": single | verb, "many": many | verb, "holds": holds, "verb": verb, "ending": ending, "turning": turning}
	lines := map[string]int{}
	for line := range strings.Lines(text) {
		class, list, found := strings.Cut(strings.TrimSpace(line), ": ")
		if !found || class[0] == '#' {
			continue
		}
		entries := strings.Split(list, ", ")
		for _, entry := range entries {
			key := l.key(entry)
			s := l.senses[key]
			switch {
			case class == "same":
				l.addSynonym(entry, stem(entries[0]))
			case class == "past":
				l.past[entry] = true
			case class == "post":
				l.posts[entry] = true
			case class == "usual":
				l.usual[key] = true
			case class == "variant":
				l.variants[key] = true
			case class == "states":
				s.states |= 1 << lines[class]
			case class == "theme":
				s.themes |= 1 << lines[class]
			case traits[class] != 0:
				s.traits |= traits[class]
				l.lightWords[entry] = l.lightWords[entry] || class == "light"
			default:
				l.addPhrase(phrase{words: strings.Fields(entry), role: role(class)})
			}
			l.senses[key] = s
		}
		lines[class]++
		if class == "theme" {
			l.themes = append(l.themes, entries)
		}
	}
	return l
}

// kindred returns the words of the first of some themes.
func (l *lexicon) kindred(themes uint64) []string { return l.themes[bits.TrailingZeros64(themes)] }

func (l *lexicon) addSynonym(entry, key string) {
	if words := strings.Fields(entry); len(words) > 1 {
		l.addPhrase(phrase{words: words, key: key})
	} else if root := stem(entry); l.keys[root] == "" {
		l.keys[root] = key
		l.synonyms[key] = append(l.synonyms[key], entry)
	}
}

func (l *lexicon) addPhrase(p phrase) {
	list := l.phrases[p.words[0]]
	list = append(list, p)
	slices.SortStableFunc(list, func(a, b phrase) int { return len(b.words) - len(a.words) })
	l.phrases[p.words[0]] = list
}

// key gives the same text for a lower-case word's inflections and synonyms.
func (l *lexicon) key(word string) string {
	root := stem(word)
	if key, found := l.keys[root]; found {
		return key
	}
	return root
}

// phraseAt returns the longest known phrase that the pieces begin with.
func (l *lexicon) phraseAt(rest pieces) (phrase, bool) {
	for _, p := range l.phrases[rest[0].lower] {
		if len(p.words) <= len(rest) &&
			slices.EqualFunc(p.words, rest[:len(p.words)], func(word string, at piece) bool { return word == at.lower }) {
			return p, true
		}
	}
	return phrase{}, false
}

func stem(word string) string {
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
