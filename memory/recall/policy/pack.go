// Package policy re-judges decisions whose evidence has failed, by a declared policy. Trace gathers
// a Case from the graph, and Judge is a pure function of it. Neither knows any text.
package policy

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Pack is the policy of a recall in one trade. Its name is that of its file.
type Pack struct {
	Name  string `json:"name"  yaml:"-"`
	Title string `json:"title" yaml:"title"`
	// Types lists the types of thing in the order in which they flow.
	Types []string `json:"types" yaml:"types"`
	// Unit is the type that is judged, and Recipient the type that is told.
	Unit      string `json:"unit"      yaml:"unit"`
	Recipient string `json:"recipient" yaml:"recipient"`
	// MinIndependent is how many sound supports, sharing no source, stand in for suspect evidence.
	MinIndependent int     `json:"min_independent" yaml:"min_independent"`
	Notice         Wording `json:"notice"          yaml:"notice"`
}

// Wording is a notice. In a pack it may hold {recipient}, {units}, {reason} and {recall}.
type Wording struct {
	Subject string `json:"subject" yaml:"subject"`
	Body    string `json:"body"    yaml:"body"`
}

// Fill replaces in one pass, so that a name that looks like a placeholder stays as it is.
func (w Wording) Fill(recipient, units, reason, recall string) Wording {
	filler := strings.NewReplacer("{recipient}", recipient, "{units}", units, "{reason}", reason, "{recall}", recall)
	return Wording{Subject: strings.Join(strings.Fields(filler.Replace(w.Subject)), " "), Body: filler.Replace(w.Body)}
}

// Packs is in the order of their names.
type Packs []Pack

func (p Packs) Find(name string) (Pack, bool) {
	at := slices.IndexFunc(p, func(pack Pack) bool { return strings.EqualFold(pack.Name, name) })
	if at < 0 {
		return Pack{}, false
	}
	return p[at], true
}

// Types lists, in alphabetical order, the types of thing that any of them names.
func (p Packs) Types() (types []string) {
	for _, pack := range p {
		types = append(types, pack.Types...)
	}
	slices.Sort(types)
	return slices.Compact(types)
}

// Order is negative if things of one type flow into those of another, positive for the reverse, and zero if no pack
// has both.
func (p Packs) Order(first, second string) int {
	for _, pack := range p {
		a := slices.Index(pack.Types, first)
		b := slices.Index(pack.Types, second)
		if a >= 0 && b >= 0 {
			return a - b
		}
	}
	return 0
}

// IsRecipient reports whether any pack tells things of a type.
func (p Packs) IsRecipient(thingType string) bool {
	return slices.ContainsFunc(p, func(pack Pack) bool { return pack.Recipient == thingType })
}

//go:embed packs
var shipped embed.FS

// Shipped returns the packs that come with Stale.
func Shipped() Packs {
	packs, err := Packs(nil).with(shipped, "packs")
	if err != nil {
		panic(err)
	}
	return packs
}

// LoadPacks returns the shipped packs and those in a folder, if one is named. One of the same name replaces a shipped one.
func LoadPacks(folder string) (Packs, error) {
	if folder == "" {
		return Shipped(), nil
	}
	packs, err := Shipped().with(os.DirFS(folder), ".")
	if err != nil {
		return nil, fmt.Errorf("read the packs in %s: %w", folder, err)
	}
	return packs, nil
}

func (p Packs) with(files fs.FS, folder string) (Packs, error) {
	entries, err := fs.ReadDir(files, folder)
	if err != nil {
		return nil, err
	}
	fileOf := map[string]string{}
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		extension := strings.ToLower(path.Ext(entry.Name()))
		name = strings.TrimSuffix(name, extension)
		if extension != ".yaml" && extension != ".yml" || strings.HasPrefix(name, ".") {
			continue
		}
		if other := fileOf[name]; other != "" {
			return nil, fmt.Errorf("%s and %s are both the pack %s; remove one", other, entry.Name(), name)
		}
		fileOf[name] = entry.Name()
		text, err := fs.ReadFile(files, path.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		pack, err := parsePack(name, text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
		p = append(slices.DeleteFunc(p, func(other Pack) bool { return other.Name == name }), pack)
	}
	slices.SortFunc(p, func(a, b Pack) int { return cmp.Compare(a.Name, b.Name) })
	return p, nil
}

const maxIndependent = 10

var placeholder = regexp.MustCompile(`\{\w+\}`)

func parsePack(name string, text []byte) (Pack, error) {
	pack := Pack{Name: name, Title: name}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&pack); err != nil && !errors.Is(err, io.EOF) {
		return pack, err
	}
	pack.Unit = strings.ToLower(pack.Unit)
	pack.Recipient = strings.ToLower(pack.Recipient)
	for i := range pack.Types {
		pack.Types[i] = strings.ToLower(pack.Types[i])
	}
	unfilled := pack.Notice.Fill("", "", "", "")
	switch unknown := placeholder.FindString(unfilled.Subject + unfilled.Body); {
	case !slices.Contains(pack.Types, pack.Unit):
		return pack, fmt.Errorf("unit must be one of types, and is %q", pack.Unit)
	case !slices.Contains(pack.Types, pack.Recipient) || pack.Recipient == pack.Unit:
		return pack, fmt.Errorf("recipient must be one of types other than the unit, and is %q", pack.Recipient)
	case pack.MinIndependent < 1 || pack.MinIndependent > maxIndependent:
		return pack, fmt.Errorf("min_independent must be from 1 to %d", maxIndependent)
	case pack.Notice.Subject == "" || !strings.Contains(pack.Notice.Body, "{units}"):
		return pack, errors.New("notice needs a subject, and a body that has {units} in it")
	case unknown != "":
		return pack, fmt.Errorf("the notice has %s, and can have only {recipient}, {units}, {reason} and {recall}", unknown)
	}
	return pack, nil
}
