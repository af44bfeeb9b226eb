"""Every error that the package raises on purpose."""


class Error(Exception):
    """Base class. The message names the cause."""


class ArgumentError(Error, ValueError):
    """An option or array has the wrong type, shape or range."""


class AudioError(Error, ValueError):
    """Audio cannot be opened or decoded, or holds invalid samples."""


class ModelError(Error, ValueError):
    """A model is missing, damaged, too large or of an unknown version."""


class LabelError(Error, ValueError):
    """A label file is malformed or contradicts itself."""


class TrainingError(Error, ValueError):
    """The data cannot support the fit that was asked for."""


class VectorError(Error, ValueError):
    """A golden vector set or a port's dump is damaged or of an unknown version."""


class OutputError(Error, OSError):
    """A result cannot be written where it was asked for."""
