package jira

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type user struct {
	AccountID   string `json:"accountId"`
	AccountType string `json:"accountType"`
	// Key stands for the id in Data Center.
	Key         string `json:"key"`
	DisplayName string `json:"displayName"`
	// Products are those of Jira's that the account is licensed for. They come only when asked for.
	Products *struct {
		Size int `json:"size"`
	} `json:"applicationRoles"`
}

type project struct {
	ID   string `json:"id"`
	Key  string `json:"key"`
	Name string `json:"name"`
	Self string `json:"self"`
	Type string `json:"projectTypeKey"`
}

type issue struct {
	ID     string `json:"id"`
	Key    string `json:"key"`
	Fields struct {
		Summary     string         `json:"summary"`
		Description jsontext.Value `json:"description"`
		Project     project        `json:"project"`
		Creator     user           `json:"creator"`
		Reporter    *user          `json:"reporter"`
		Security    *struct{}      `json:"security"`
		Created     timestamp      `json:"created"`
		Updated     timestamp      `json:"updated"`
		Comment     commentPage    `json:"comment"`
	} `json:"fields"`
	Changelog struct {
		Total     int      `json:"total"`
		Histories []change `json:"histories"`
	} `json:"changelog"`
}

type commentPage struct {
	Total    int       `json:"total"`
	Comments []comment `json:"comments"`
}

type comment struct {
	ID           string         `json:"id"`
	Author       user           `json:"author"`
	UpdateAuthor user           `json:"updateAuthor"`
	Body         jsontext.Value `json:"body"`
	Visibility   *struct{}      `json:"visibility"`
	Created      timestamp      `json:"created"`
	Updated      timestamp      `json:"updated"`
}

type change struct {
	// ID is the same in an event and in the changelog, though only one of them puts it in quotes.
	ID      jsontext.Value `json:"id"`
	Author  user           `json:"author"`
	Created timestamp      `json:"created"`
	Items   []item         `json:"items"`
}

func (c change) id() string { return strings.Trim(string(c.ID), `"`) }

type item struct {
	Field string `json:"field"`
}

// timestamp is a time as Jira writes it, whose offset has no colon.
type timestamp struct{ time.Time }

func (m *timestamp) UnmarshalJSON(data []byte) error {
	var text string
	err := json.Unmarshal(data, &text)
	if err == nil && text != "" {
		m.Time, err = time.Parse("2006-01-02T15:04:05.999Z0700", text)
	}
	return err
}
