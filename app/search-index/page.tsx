'use client';

export { IndexDetail as default } from '../../components/indexes/index-detail.tsx';
