package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// readPassword takes the first line of a pipe. At a terminal it asks twice, without echo.
func readPassword(ctx context.Context, terminal console) (string, error) {
	read := func() (string, error) { return firstLine(terminal.In) }
	if file, ok := terminal.In.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		state, err := term.GetState(int(file.Fd()))
		if err != nil {
			return "", err
		}
		defer func() { _ = term.Restore(int(file.Fd()), state) }()
		read = func() (string, error) { return askTwice(int(file.Fd()), terminal) }
	}
	// A read cannot be cancelled, and Ctrl-C must still work.
	var password string
	finished := make(chan error, 1)
	go func() {
		var err error
		password, err = read()
		finished <- err
	}()
	select {
	case err := <-finished:
		return password, err
	case <-ctx.Done():
		return "", errors.New("interrupted, so nothing was changed")
	}
}

func firstLine(in io.Reader) (string, error) {
	const longest = 1 << 16
	line, err := bufio.NewReader(io.LimitReader(in, longest)).ReadString('\n')
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return strings.TrimRight(line, "\r\n"), err
}

func askTwice(fd int, terminal console) (string, error) {
	var answers []string
	for _, prompt := range []string{"Password: ", "Again: "} {
		terminal.notef("%s", prompt)
		answer, err := term.ReadPassword(fd)
		terminal.notef("\n")
		if err != nil {
			return "", err
		}
		answers = append(answers, string(answer))
	}
	if answers[0] != answers[1] {
		return "", errors.New("the two passwords differ, so nothing was changed")
	}
	return answers[0], nil
}
