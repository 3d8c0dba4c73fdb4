using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Roomlight.Editor"), InternalsVisibleTo("Roomlight.Checks")]
