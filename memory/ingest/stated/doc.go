// Package stated works with the values that a fact states: it finds the old ones that a call still carries, and puts
// new ones in their place.
package stated
