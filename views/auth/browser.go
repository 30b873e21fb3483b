package auth

import (
	"cmp"
	"strings"

	"stale/views/ui"
)

// Each list is in order of precedence, since a browser's User-Agent header names other browsers too.
var (
	browsers = [][2]string{
		{"Edg", "Edge"},
		{"OPR/", "Opera"},
		{"Firefox/", "Firefox"},
		{"FxiOS/", "Firefox"},
		{"Chrome/", "Chrome"},
		{"CriOS/", "Chrome"},
		{"Safari/", "Safari"},
	}
	systems = [][2]string{
		{"iPhone", "iPhone"},
		{"iPad", "iPad"},
		{"Android", "Android"},
		{"Windows", "Windows"},
		{"Mac OS", "macOS"},
		{"CrOS", "ChromeOS"},
		{"Linux", "Linux"},
	}
)

// browserName says enough of a User-Agent header for people to tell their sessions apart.
func browserName(header string) string {
	first := func(names [][2]string) string {
		for _, name := range names {
			if strings.Contains(header, name[0]) {
				return name[1]
			}
		}
		return ""
	}
	if browser, system := first(browsers), first(systems); browser != "" && system != "" {
		return browser + " on " + system
	}
	return cmp.Or(ui.Truncate(header, 40), "Unknown browser")
}
