'use client';

export { Reference as default } from '../../components/reference/reference.tsx';
