package claims

import (
	"slices"
	"strings"
)

// A claim that does not name its subject takes one from its setting, and is worded "Acme contract / The fee is $5".

const (
	settingMark     = " / "
	maxSettingBytes = 120
)

// cutSetting returns a statement's setting, which may be empty, and the rest of it.
func cutSetting(text string) (setting, rest string) {
	setting, _, found := strings.Cut(text[:min(len(text), maxSettingBytes+len(settingMark))], settingMark)
	if !found || setting == "" || !capitalised(setting) && !isDigit(setting[0]) {
		return "", text
	}
	rest = text[len(setting)+len(settingMark):]
	// In "We sold 1,500 / day" the mark is a part of the sentence.
	grammar := slices.ContainsFunc(readTerms(setting), func(t term) bool {
		return t.role == is || t.role == was || t.role == has || t.role == will || t.role == colon || t.isPastForm()
	})
	if grammar || !strings.Contains(rest, " ") && !strings.Contains(rest, ":") {
		return "", text
	}
	return setting, rest
}

func withSetting(setting, content string) string {
	if setting == "" {
		return content
	}
	return setting + settingMark + content
}

// namesIn returns the terms of a title that tell its subject from others: "Acme" in "Acme price list, May 2027 (v2)".
// Titles are capitalised at will, so any word that is not a usual one counts as a name.
func namesIn(title string) []term {
	var names []term
	for _, t := range readTerms(strings.ToLower(title)) {
		usual := t.sense != sense{} || known().usual[t.key] || len(t.text) < 2
		version := t.kind == code && t.text[0] == 'v' || t.kind == number && len(t.key) < 3 && !t.label
		if t.role != "" || t.kind == word && usual || version || t.kind > number || t.kind == period {
			continue
		}
		if t.kind == word {
			t.kind = name
		}
		t.label = t.kind == number
		t.inTopic, t.inSetting, t.opens = true, true, len(names) == 0
		names = append(names, t)
	}
	return names
}
