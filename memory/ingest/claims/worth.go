package claims

import (
	"context"
	"strings"

	"gonum.org/v1/gonum/floats"

	"stale/memory/ingest/internal/english"
	"stale/memory/ingest/internal/lazy"
	"stale/memory/lists"
	"stale/memory/meaning"
)

// The rules know what cannot be a fact, and what plainly is one. Whether the rest is worth keeping depends on what it
// means, so that is a weighted sum of its vector and of a few clues.

// candidate is a claim as the rules find it.
type candidate struct {
	Claim

	confidenceIfKept float64
	// weigher is nil if the rules have the last word.
	weigher *weigher
}

// weigher keeps a claim whose odds of being worth it are above a bar.
type weigher struct {
	weights   func() ([]float64, error)
	leastOdds float64
}

var (
	// Most of a letter is not for the record, so a sentence of one must earn its place.
	ofLetters = &weigher{weightsIn("letter.json"), 0.5}
	// A brief mail, or a long text that speaks to nobody, such as a wiki's page, is more often for the record.
	ofNotices = &weigher{ofLetters.weights, -0.5}
	// Whoever sends a brief note usually means it to be kept, so only what is surely chatter is left out.
	ofNotes = &weigher{weightsIn("note.json"), -1.5}
)

// weigherOf takes a sentence as worthKeeping does, and what that said of it.
func (e *extractor) weigherOf(content, said string, s *english.Statement, kept bool) *weigher {
	definite := s.Has(isFigureOrDay) || s.Has(isLong)
	switch {
	case isDocument(e.FileName):
	case e.isConversation:
		plain := kept && s.Shaped && (s.Has(isMoney) || s.Has(isLong) && !e.isField) && len(s.Terms) <= maxPlainTerms+1
		if !plain && (kept || s.Shaped && len(s.Terms) <= maxTalkTerms && !isUnfit(content, said, s)) {
			return ofLetters
		}
	case !kept, e.isField && (!e.isLong || e.party != ""):
	case e.isField && e.settingFor(content, s) == "":
		// Nothing says whose total it is.
		return ofLetters
	case !s.Shaped && !e.isItem && !s.Has(isMoney) && (e.isLong || e.hasSubject):
		// It may be a headline, a signature, or a line of a table.
		return ofLetters
	case e.isLong && (!definite || len(s.Terms) > maxTalkTerms):
		return ofNotices
	case !definite && e.hasSubject && !e.isItem:
		return ofNotices
	case !definite:
		return ofNotes
	}
	return nil
}

func (r Rules) Extract(ctx context.Context, message Message) ([]Claim, error) {
	var found []Claim
	for _, c := range candidatesIn(message) {
		if c.weigher != nil && r.understands(c.Claim) {
			worthIt, err := c.weigher.keeps(ctx, r.Meaning, c.Content)
			if err != nil {
				return nil, err
			}
			c.InPassing = !worthIt
			if worthIt {
				c.Confidence = c.confidenceIfKept
			}
		}
		found = append(found, c.Claim)
	}
	return found, nil
}

func (w *weigher) keeps(ctx context.Context, models *meaning.Models, content string) (bool, error) {
	weights, err := w.weights()
	if err != nil {
		return false, err
	}
	evidence, err := EvidenceOfWorth(ctx, models, content)
	return err == nil && floats.Dot(weights, evidence) > w.leastOdds, err
}

var (
	connective = anchored(
		`(?:also|additionally|however|instead|so|but|further\w*|in addition|meanwhile|otherwise|therefore|thus|as a result)\b`,
	)
	// unnamedSubject opens "the meeting will be at three".
	unnamedSubject = lazy.Regexp(`^[Tt]he \p{Ll}+ (?:is|was|will|are|were|should|has|have)\b`)
	vague          = lazy.Regexp(
		`(?i)\b(?:some|several|many|various|any|other|another|certain|more|very|really|quite|few|such|further|again)\b`,
	)
)

// EvidenceOfWorth returns what is weighed to tell whether a claim is worth keeping. The first number is always 1.
func EvidenceOfWorth(ctx context.Context, models *meaning.Models, content string) ([]float64, error) {
	vectors, err := models.Embed(ctx, []string{plainly(content)})
	if err != nil {
		return nil, err
	}
	setting, own := english.CutSetting(content)
	s := english.Parse(own)
	has := func(kind english.Kind) bool { return s.Has(func(t *english.Term) bool { return t.Kind == kind }) }
	clues := []bool{
		true,
		// Does it say what it is about?
		setting != "", s.NamesSubject(), s.Has((*english.Term).Identifies), s.Has(isCoded), s.Loose,
		setting == "" && !s.Has((*english.Term).Identifies), unnamedSubject().MatchString(own), speaker().MatchString(own),
		// Does it say something definite?
		s.Has(english.IsValue), s.Has(isMoney), has(english.Date), has(english.Year), has(english.Site), s.Has(isDuty),
		s.Signals(), isHedged(own), vague().MatchString(own),
		// Is it a whole statement?
		s.Shaped, s.Copular, s.Tense == english.Past, s.Tense == english.Future, connective().MatchString(own),
		strings.HasSuffix(own, "."),
	}
	asNumber := func(x float32) float64 { return float64(x) }
	return append(lists.Map(clues, oneIf), lists.Map(vectors[0], asNumber)...), nil
}
