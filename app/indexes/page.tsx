'use client';

export { IndexList as default } from '../../components/indexes/index-list.tsx';
