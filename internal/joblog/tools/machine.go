package tools

// What systems and runtimes say when the disk or the memory runs out.
func init() {
	register(Tool{
		Name: "machine",
		Signs: []Sign{
			cause(Disk, `[Nn]o space left on device|[Nn]ot enough space on the disk|[Dd]isk quota exceeded`),
			cause(Disk, `code ENOSPC|database or disk is full|don't have enough free space in `),
			cause(
				Memory,
				`JavaScript heap out of memory|ERR_WORKER_OUT_OF_MEMORY|Fatal (?:process|JavaScript) out of memory`,
			),
			cause(Memory, `java\.lang\.OutOfMemoryError|System\.OutOfMemoryException|^(?:E +)?MemoryError\b`),
			cause(Memory, `insufficient memory for the Java Runtime|JVM garbage collector is thrashing`),
			cause(Memory, `(?:runtime|fatal error|ERROR|[Ee]rror): [Oo]ut of memory|out of memory allocating \d`),
			cause(Memory, `[Cc]annot allocate memory|virtual memory exhausted|memory allocation of \d+ bytes failed`),
			cause(Memory, `Killed signal terminated program|ld terminated with signal 9|compiler is out of heap space`),
			cause(Memory, `Allowed memory size of \d+ bytes exhausted|The paging file is too small`),
			cause(Memory, `Out of memory: Killed process|[Rr]eason: +OOMKilled|"OOMKilled": true`),
			clue(
				Memory,
				`^Killed$|: line \d+: +\d+ Killed  |\(signal: 9, SIGKILL: kill\)|instance of 'std::bad_alloc'`,
			),
			// The kernel ends a process that uses too much memory with the signal that gives this code.
			clue(Memory, `(?:with exit code|successfully: exit code:) 137\b`),
		},
	})
}
