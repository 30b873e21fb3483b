package claims

import (
	"fmt"
	"net/mail"
	"slices"
	"strconv"
	"strings"
	"time"
)

// These rewrite what a sentence takes from its setting, so that its claim stands alone.

var (
	subjectOf   = pattern(`^(.{1,60}?) (?:is|are|was|were|has|have|will|costs?|now)\b`)
	thirdPerson = anchored(`(it|he|she|they|this|that)(['’]s)? `, `(its|his|her|their) `)
	firstPerson = pattern(`\b(?:[Mm]y|I(?: am|['’]m| have|['’]ve|['’]ll| will| was))\b`)
	relative    = pattern(
		`(?i)\b(?:(?:the )?day after tomorrow|today|tonight|tomorrow|yesterday|in (?:\d{1,3}|a|one|two|three|four|five|six) (?:day|week)s?|` +
			`(?:this|next|last) (?:week|month|year|(?:mon|tues|wednes|thurs|fri|satur|sun)day))\b(?:['’]s)?`,
	)
	leadsToDate = pattern(
		`(?i)(?:\b(?:in|on|at|of|to|into|from|by|for|with|until|till|before|after|since|than|through|throughout|during|over|between|around|about|` +
			`effective|starting|early|late|mid|all|as|and|or|not)|[:=(>→–—-])\s*$`,
	)
	opensWithVerb = anchored(` (?:is|was|will|has|marks)\b`)
	dayOffsets    = map[string]int{"today": 0, "tonight": 0, "tomorrow": 1, "yesterday": -1, "day": 2, "the": 2}
	stepOffsets   = map[string]int{"this": 0, "next": 1, "last": -1}
)

// withSubject puts the previous sentence's subject in place of an opening pronoun.
func withSubject(content, previous string) string {
	subject, pronoun := subjectOf().FindStringSubmatch(previous), thirdPerson().FindStringSubmatch(content)
	if subject == nil || pronoun == nil {
		return content
	}
	joint := " "
	if pronoun[2] != "" {
		joint = " is "
	} else if pronoun[3] != "" {
		joint = "'s "
	}
	return subject[1] + joint + content[len(pronoun[0]):]
}

// withAuthor names the speaker, so that one person's "my number" is not taken for another's.
func withAuthor(content, author string) string {
	if author == "" || len(author) > 200 || !strings.Contains(content, "I") && !strings.Contains(content, "y ") {
		return content
	}
	if address, err := mail.ParseAddress(author); err == nil && address.Name != "" {
		author = address.Name
	}
	return firstPerson().ReplaceAllStringFunc(content, func(found string) string {
		forms := map[string]string{
			"y":    "'s",
			"am":   " is",
			"m":    " is",
			"have": " has",
			"ve":   " has",
			"ll":   " will",
			"will": " will",
			"was":  " was",
		}
		return author + forms[strings.TrimLeft(found[1:], " '’")]
	})
}

const dayLayout = "2 January 2006"

// withDates spells out "tomorrow" and the like. It is not sure of a "next Friday" that could be either of two.
func withDates(content string, sent time.Time) (dated string, sure bool) {
	lower := strings.ToLower(content)
	mentions := func(word string) bool { return strings.Contains(lower, word) }
	if sent.IsZero() || !slices.ContainsFunc([]string{"day", "tomorrow", "tonight", "week", "month", "year"}, mentions) {
		return content, true
	}
	var out strings.Builder
	done := 0
	sure = true
	for _, at := range relative().FindAllStringIndex(content, -1) {
		found := content[at[0]:at[1]]
		before := strings.ToLower(content[max(0, at[0]-4):at[0]])
		// "USA Today" is a name, and "the last year" and "ships in 3 days" are spans.
		if at[0] > 0 && capitalised(found) || before == "the " ||
			strings.HasPrefix(found, "in ") && parse(content).tense != future && !mentions(" due ") {
			continue
		}
		phrase, possessive := strings.CutSuffix(strings.ReplaceAll(strings.ToLower(found), "’", "'"), "'s")
		text, certain := resolve(strings.Fields(phrase), sent)
		if possessive {
			text = "the " + strings.TrimPrefix(text, "the ")
		} else if standsAsAdverb(content[:at[0]], content[at[1]:]) {
			text = prepositionFor(phrase) + text
		}
		if at[0] == 0 && capitalised(found) {
			text = strings.ToUpper(text[:1]) + text[1:]
		}
		out.WriteString(content[done:at[0]] + text)
		done = at[1]
		sure = sure && certain
	}
	return out.String() + content[done:], sure
}

// standsAsAdverb reports whether a date between two texts needs a preposition, which "last month" did without.
func standsAsAdverb(before, after string) bool {
	if strings.TrimSpace(before) == "" {
		return !opensWithVerb().MatchString(after)
	}
	return !leadsToDate().MatchString(before[max(0, len(before)-16):])
}

func prepositionFor(phrase string) string {
	switch unit := phrase[strings.LastIndexByte(phrase, ' ')+1:]; {
	case strings.HasPrefix(phrase, "in "):
		return ""
	case unit == "week", unit == "month", unit == "year":
		return "in "
	}
	return "on "
}

func resolve(words []string, sent time.Time) (text string, sure bool) {
	day := func(offset int) string { return sent.AddDate(0, 0, offset).Format(dayLayout) }
	if offset, found := dayOffsets[words[0]]; found {
		return day(offset), true
	}
	if words[0] == "in" {
		n, err := strconv.Atoi(words[1])
		if err != nil {
			n = max(smallWords[words[1]], 1)
		}
		if strings.HasPrefix(words[2], "week") {
			n *= 7
		}
		return "on " + day(n), true
	}
	step := stepOffsets[words[0]]
	sinceMonday := (int(sent.Weekday()) + 6) % 7
	switch words[1] {
	case "week":
		return "the week of " + day(7*step-sinceMonday), true
	case "month":
		return time.Date(sent.Year(), sent.Month()+time.Month(step), 1, 0, 0, 0, 0, time.UTC).Format("January 2006"), true
	case "year":
		return fmt.Sprint(sent.Year() + step), true
	}
	ahead := (weekdays[words[1]] - 1 - int(sent.Weekday()) + 7) % 7
	switch {
	case step < 0:
		return day(ahead - 7), true
	case step > 0 && sinceMonday+ahead < 7:
		return day(ahead + 7), ahead == 0
	}
	return day(ahead), true
}
