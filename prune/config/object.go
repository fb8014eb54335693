package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

// An object is a JSON object whose keys keep their order.
type object struct{ members []member }

type member struct {
	key   string
	value any // whatever encoding/json takes
}

// set puts a value at a path of keys, and makes the objects on the way.
func (o *object) set(path []string, value any) {
	i := slices.IndexFunc(o.members, func(m member) bool { return m.key == path[0] })
	if i < 0 {
		i, o.members = len(o.members), append(o.members, member{path[0], &object{}})
	}
	if inner, isObject := o.members[i].value.(*object); isObject && len(path) > 1 {
		inner.set(path[1:], value)
	} else {
		o.members[i].value = value
	}
}

// ensure makes the objects on a path, and leaves those that are there as they are.
func (o *object) ensure(path []string) {
	if o.count(path...) == 0 {
		o.set(path, &object{})
	}
}

// count returns how many members the object at a path has.
func (o *object) count(path ...string) int {
	if len(path) == 0 {
		return len(o.members)
	}
	for _, m := range o.members {
		if inner, isObject := m.value.(*object); isObject && m.key == path[0] {
			return inner.count(path[1:]...)
		}
	}
	return 0
}

// MarshalJSON implements json.Marshaler.
func (o *object) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(o.members))
	for i, m := range o.members {
		key, _ := json.Marshal(m.key) // Any string has a JSON form.
		value, err := json.Marshal(m.value)
		if err != nil {
			return nil, err
		}
		members[i] = fmt.Appendf(nil, "%s:%s", key, value)
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}
