using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Roomlight"), InternalsVisibleTo("Roomlight.Checks")]
