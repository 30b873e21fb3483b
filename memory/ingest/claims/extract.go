package claims

import (
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"stale/memory/ingest/internal/english"
	"stale/memory/ingest/internal/lazy"
	"stale/memory/ingest/internal/sentence"
	"stale/memory/lists"
)

// Confidence is a rank, not a probability. The default threshold for review lies between the first two values.
const (
	asserted = 0.9
	// inferred is for a claim that needed a guess, or that is someone else's word passed on.
	inferred = 0.6
	hedged   = 0.4
)

// anchored builds a pattern for alternatives at the start of a sentence.
func anchored(alternatives ...string) func() *regexp.Regexp {
	return lazy.Regexp(`(?i)^(?:` + strings.Join(alternatives, "|") + `)`)
}

var (
	// opener is what people put before the point.
	opener = anchored(
		`(?:hi|hello|hey|dear|good (?:morning|afternoon|evening)|morning|thanks|thank you)(?: [\pL.@]+){0,2}\s*(?:[,!:—–]|- )\s*`,
		`(?:heads[ -]up|update|updates|correction|reminder|note|notes|important|good news|bad news|great news|sorry|ok|okay|yes|yep|yeah|no|nope|sure|well|so|oh|also|however|finally|anyway|actually|scratch that|`+
			`subject|summary|quick (?:update|note|one)|confirmed|confirming|to confirm|to be clear|for the record|as (?:discussed|agreed|promised|mentioned)|by the way|team|all|folks)\s*(?:[,!:—–]|- )\s*`,
		`quick (?:update|note|one)\.\s*`,
		`(?:just )?(?:fyi|btw|psa|p\.?s\.?|heads[ -]up)[,:]?\s+(?:- )?`,
		`(?:just )?(?:please note|note that|please be (?:advised|aware)|confirming|to confirm that|a reminder that|letting you know|(?:wanted )?to let you know|so you know|turns out),?(?: that)?\s+`,
		`(?:i|we)(?: am| are|['’]m|['’]re) (?:writing|pleased|happy|sorry) to (?:inform you|let you know|confirm|announce|say)(?: that)?\s+`,
		`(?:i|we) can confirm(?: that)?\s+`,
		`(?:re|fwd?|aw):\s*`,
		`(?:i |we )?(?:just )?(?:spoke|talked|checked|heard) (?:with|to|from) [\pL ]{1,30},\s+(?:and )?`,
		`(?:<@\w+>|@[\w.]+[,:]|@(?:here|channel|everyone))[,:]?\s+`,
	)
	// vocative is the name of whoever is spoken to. In "Acme, our vendor, pays" a second comma shows that it is not.
	vocative = lazy.Regexp(`^(\p{Lu}\p{Ll}+),\s+((?:[Tt]he|[Ww]e|[Oo]ur|I) (?:[^,]|,\d)*)$`)
	closer   = lazy.Regexp(
		`(?i),\s*(?:thanks|thank you|thx|cheers|sorry\b[^,\d]*|fyi|btw|unfortunately|as (?:discussed|agreed))[.!]*$`,
	)
	// talk is a sentence that keeps a conversation going.
	talk = anchored(
		`(?:hi|hello|hey|dear|greetings|good (?:morning|afternoon|evening|night|luck|job|work)|thanks|thank you|thx|many thanks|cheers|welcome)\b`,
		`(?:(?:best|kind|warm) (?:regards|wishes)|regards|sincerely|(?:i |we )?hope (?:you|your|this|that|all|the|it|every\w+)|have a|happy \w+day|see you|talk soon|take care|let['’]?s|let (?:me|us)|feel free)\b`,
		`(?:sounds|looks) (?:good|great|fine)|(?:great|nice|awesome) (?:work|job|to|talking|meeting|chatting)|(?:no (?:problem|worries)|will do|got it|makes sense|lol|haha|lgtm|ok|okay)\b`,
		`(?:(?:i|we)(?: am| are|['’]m|['’]re)? )?(?:look(?:ing)? forward|(?:really )?appreciate)|i(?:['’]ll| will) (?:check|look|get back|take a look|follow up|let you)`,
		`(?:please )?(?:find|see) (?:the )?(?:attached|below|above)|(?:please )?(?:do not|don['’]t) (?:hesitate|reply)|please let`,
		`if you (?:have any|need any|are not the intended|(?:have )?received this)|this (?:e-?mail|message|communication)\b.*(?:confidential|intended|privileged)|(?:to |click here to )?unsubscribe|you(?: are|['’]re) receiving this`,
		`(?:hallo|guten tag|vielen dank|danke|bonjour|merci|hola|gracias|ciao|grazie|olá|obrigad[oa])\b|спасибо|привет|здравствуйте|谢谢|你好|ありがとう|こんにちは`,
	)
	// question covers those typed without their mark.
	question = anchored(
		`(?:can|could|would|will|do|does|did|should|shall|have|has|is|are|was|were) (?:you|we|i|they|it|he|she|there|the|this|that|anyone|someone|our)\b`,
		`(?:what|when|where|who|why|how)(?:['’]s| is| are| was| do| does| did| can| should| will| much| many| about)\b`,
		`any(?:one|body) know|any (?:news|update|idea)|¿`,
	)
	// tag turns what it follows into a question.
	tag     = anchored(`(?:is|was|are|does|did) (?:it|that|this|they)\b`)
	leaning = anchored(
		`(?:it|he|she|they|its|his|her|their)\b`,
		`(?:this|that|these|those)(?:['’]s| is| are| was| were| will| has| have)\b`,
	)
	// emptyIt is an "it" that stands for nothing, as in "It was agreed that".
	emptyIt = anchored(
		`it(?:['’]s| is| was| has been) (?:also |now |not |\pL+ly )?\pL+ that `,
		`it (?:\pL+ )?(?:appears|seems|looks|sounds|turns out|turned out) (?:that|like|as if|as though) `,
	)
	markup = lazy.Regexp("~~[^~]*~~|~[^~\\s]+~|\\*\\*|__|`|(?:^|\\s):[a-z_+][a-z0-9_+-]*:")
)

var hedges = func() map[string]bool {
	all := map[string]bool{}
	for hedge := range strings.SplitSeq("might,may,could,would,should,maybe,perhaps,possibly,probably,likely,unlikely,apparently,allegedly,reportedly,supposedly,"+
		"presumably,hopefully,tentative,tentatively,if,unless,whether,assuming,suppose,seems,seem,considering,propose,proposing,suggest,rumor,rumour,rumored,rumoured,"+
		"unconfirmed,tbc,tbd,afaik,iirc,imo,i think,we think,i believe,we believe,i guess,i heard,i hear,i assume,i expect,we expect,i doubt,i wish,not sure,pretty sure,"+
		"not certain,looks like,sounds like,appears to,appears that,thinking of,thinking about,hope to,hoping to,want to,wants to,plan to,plans to,planning to,just kidding,"+
		"vielleicht,eventuell,wahrscheinlich,peut être,quizás,quizá,tal vez,talvez,forse,возможно,наверное,可 能,也 许,多 分", ",") {
		all[hedge] = true
	}
	return all
}()

// Extract returns the claims of a message, in order and each once. It goes by words alone.
func Extract(message Message) []Claim {
	return lists.Map(candidatesIn(message), func(c candidate) Claim { return c.Claim })
}

func candidatesIn(message Message) []candidate {
	lines, forwardedFrom := ownWords(message.Text)
	passages := passagesOf(message.Text, lines)
	e := extractor{Message: message, ceiling: asserted, title: titleOf(message, passages)}
	passesOn := forwardedFrom < len(message.Text)
	e.isLong = isLongText(lines)
	e.isConversation = e.isLong && (passesOn || speaksToSomeone(lines)) && !isDocument(message.FileName)
	e.hasSubject = isMail(message.FileName) || HasSubjectLine(message.Text)
	e.sentences = len(passages) + strings.Count(message.Text, ". ")
	e.plainWords = sync.OnceValue(func() map[string]bool { return plainWordsOf(message.Text) })
	speakers := speakersOf(message.Text, passages)
	var found []candidate
	seen := map[string]bool{}
	for _, p := range passages {
		if p.heading != e.heading {
			e.previous, e.named, e.party = "", nil, ""
		}
		e.passage = p
		e.Author = message.Author
		if p.start >= forwardedFrom {
			// The first sender's name and time are not known.
			e.Author, e.SentAt, e.ceiling = "", time.Time{}, inferred
		}
		text := message.Text[p.start:p.end]
		if turn := speakerLabel().FindStringSubmatch(text); turn != nil && speakers[turn[1]] {
			e.Author, e.isField = turn[1], false
			text = text[len(turn[0]):]
		}
		for said := range sentence.Split(text) {
			for _, claim := range e.claimsOf(said) {
				if !seen[claim.Content] {
					seen[claim.Content] = true
					found = append(found, claim)
				}
			}
			e.noteNames(withoutAsides(said))
		}
	}
	return found
}

// extractor finds the claims of a message, a passage at a time.
type extractor struct {
	Message
	passage
	ceiling float64
	// isLong is false of a brief note. A conversation is someone talking at length, mostly not for the record.
	isLong, isConversation bool
	// hasSubject is true of a mail, and of anything else that opens with a title.
	hasSubject bool
	// sentences counts those of the whole message, roughly.
	sentences  int
	plainWords func() map[string]bool
	// title is the subject of the whole message, if it has one.
	title string
	// previous is the last claim, to which "it" may refer. named holds the names last mentioned.
	previous string
	named    []string
	// justNamed says that they are from the very last sentence, and namedPerson that "he" or "she" may mean the one.
	justNamed, namedPerson bool
	// party is whom a form's fields are about, from its last such field: "Customer: Acme".
	party string
}

func (e *extractor) claimsOf(sentence string) []candidate {
	confidence := e.ceiling
	if len(sentence) > english.MaxStatementBytes/2 {
		confidence = inferred
	}
	sentence = withoutAsides(sentence)
	if isTeamName(sentence) {
		return nil
	}
	lastComma := strings.LastIndex(sentence, ", ")
	if lastComma > 0 && question().MatchString(sentence[lastComma+2:]) && tellsValue(sentence[:lastComma]) &&
		!tag().MatchString(sentence[lastComma+2:]) {
		sentence = sentence[:lastComma]
	}
	lead := sentence[:min(len(sentence), 120)]
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(sentence, `!)*_ `))
	if strings.ContainsRune("?？؟", last) || question().MatchString(lead) {
		return nil
	}
	if talk().MatchString(lead) {
		if !tellsValue(sentence) {
			return nil
		}
		confidence = inferred
	}
	if isHedged(sentence) {
		confidence = hedged
	}
	var found []candidate
	for _, quote := range clausesOf(sentence) {
		if claim, ok := e.claimOf(quote, confidence); ok {
			found = append(found, claim)
		}
	}
	return found
}

func withoutAsides(sentence string) string {
	for range 4 {
		n := len(opener().FindString(sentence[:min(len(sentence), 120)]))
		if n == 0 {
			break
		}
		sentence = sentence[n:]
	}
	if name := vocative().FindStringSubmatch(sentence); name != nil && len(english.NamesIn(name[1])) > 0 {
		sentence = sentence[len(name[0])-len(name[2]):]
	}
	if comma := strings.LastIndexByte(sentence, ','); comma >= 0 && closer().MatchString(sentence[comma:]) {
		return sentence[:comma]
	}
	return sentence
}

func isHedged(sentence string) bool {
	p := english.Cut(sentence)
	for i, at := range p {
		// May is also a month, and a name.
		if hedges[at.Lower] && at.Text != "May" &&
			(at.Lower != "may" || !english.HasDigit(p.At(i-1)+p.At(i+1)) || p.At(i+1) == "be") ||
			hedges[at.Lower+" "+p.At(i+1)] {
			return true
		}
	}
	return false
}

func (e *extractor) claimOf(quote string, confidence float64) (candidate, bool) {
	content := quote
	if strings.ContainsAny(content, "~*_`:") {
		content = markup().ReplaceAllString(content, "")
	}
	content = strings.Join(strings.Fields(content), " ")
	said := content
	content, sureOfSubject := e.withSubject(content)
	content, sureOfDates := withDates(withAuthor(content, e.authorOf(content)), e.SentAt)
	e.previous = content
	s := english.Parse(content)
	e.lowerFirstWord(content, s)
	if isNoise(said, s) {
		return candidate{}, false
	}
	if !sureOfSubject || !sureOfDates {
		confidence = min(confidence, inferred)
	}
	found := candidate{confidenceIfKept: confidence}
	found.Content = english.WithSetting(e.settingFor(content, s), content)
	found.Quote = quote
	found.Confidence = confidence
	firm := confidence > hedged || s.Has(english.IsValue)
	found.InPassing = !firm || !e.worthKeeping(content, said, s)
	if found.InPassing {
		found.Confidence = min(confidence, inferred)
	}
	if firm {
		found.weigher = e.weigherOf(content, said, s, !found.InPassing)
	}
	return found, true
}
