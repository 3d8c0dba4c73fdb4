from protos.codegen import find_stale_files, get_backends

for backend in get_backends():
    for path, text in find_stale_files(backend).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8", newline="\n")
        print(f"Wrote {path}")
