/** On each of a shield's answers, with the id under which it is known in the database. */
export const SHIELD_HEADER = 'x-graphwarden-shield';

/** A shield answers this itself, even while the search engine hangs. */
export const SHIELD_PATH = '/_graphwarden/shield';
