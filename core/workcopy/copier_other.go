//go:build !darwin

package workcopy

func copyFile(from, to string) error { return copyBytes(from, to) }
