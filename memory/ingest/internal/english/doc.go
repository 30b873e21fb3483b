// Package english reads a sentence into terms, such as names, amounts and dates, and finds what it is about and what it
// says of that. It compares no sentences.
package english
