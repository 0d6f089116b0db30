package specialize

// The branches of a node of a tree are its children, by key. Most nodes have one or two, which need no map.
type branches[K comparable, T any] struct {
	keys     [2]K
	children [2]*T
	others   map[K]*T
}

// get returns the child for a key, which it makes if there is none.
func (b *branches[K, T]) get(key K) (child *T, isNew bool) {
	for i := range b.children {
		if isNew = b.children[i] == nil; isNew {
			b.keys[i], b.children[i] = key, new(T)
		}
		if isNew || b.keys[i] == key {
			return b.children[i], isNew
		}
	}
	if child = b.others[key]; child != nil {
		return child, false
	}
	if b.others == nil {
		b.others = map[K]*T{}
	}
	child = new(T)
	b.others[key] = child
	return child, true
}

// An interner keeps one T for each sequence of comparable keys.
type interner[T any] struct {
	value *T
	next  branches[any, interner[T]]
}

func (n *interner[T]) at(key any) *interner[T] {
	next, _ := n.next.get(key)
	return next
}
